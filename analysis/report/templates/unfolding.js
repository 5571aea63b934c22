// A link to a folded section opens it, and a printed page has them all open.
function unfoldTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (target instanceof HTMLDetailsElement) target.open = true;
}
addEventListener("hashchange", unfoldTarget);
// A second click on one link changes no address.
addEventListener("click", (click) => click.target.closest("a")?.hash === location.hash && unfoldTarget());
addEventListener("beforeprint", () => {
  for (const section of document.querySelectorAll("details.section")) section.open = true;
});
unfoldTarget();
