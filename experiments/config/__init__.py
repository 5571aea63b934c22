"""From files and overrides to checked, frozen studies. All bad input is refused here."""
