site_name: plylab
site_description: Experiments on game-tree search
strict: true
use_directory_urls: false # so that the site opens from a folder

theme:
  font: false # the pages ask no other site for anything
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]

extra_css: [site.css]

plugins: [search]

markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

nav:
  - Start here:
      - index.md
      - tutorial.md
      - gallery.md
      - experiments.md
      - findings.md
      - glossary.md
  - For teachers:
      - watching.md
      - teaching.md
      - checking.md
      - tournaments.md
      - players.md
  - For researchers:
      - hypotheses.md
      - python.md
      - writing-an-evaluator.md
      - writing-an-algorithm.md
      - writing-a-whole-search.md
      - writing-a-game.md
      - tuning.md
      - engines.md
      - long-runs.md
      - slurm.md
      - hydra.md
  - Reference:
      - keys.md
      - api.md
      - search.md
      - techniques.md
      - mcts.md
      - chance.md
      - games.md
      - game-files.md
      - runs.md
  - Background:
      - claims.md
      - classics.md
      - methods.md
      - performance.md
      - architecture.md
      - development.md
