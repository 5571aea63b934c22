// A figure is in the page once, as SVG. Its links give that, and a PNG that is painted from it.
for (const figure of document.querySelectorAll("figure:has(a.download)")) {
  const image = figure.querySelector("img");
  const [svg, png] = figure.querySelectorAll("a.download");
  svg.href = image.src;
  png.href = "#";
  png.addEventListener("click", () => {
    const canvas = document.createElement("canvas");
    canvas.width = 2 * image.naturalWidth;
    canvas.height = 2 * image.naturalHeight;
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    png.href = canvas.toDataURL();
  });
  svg.hidden = png.hidden = false;
}
