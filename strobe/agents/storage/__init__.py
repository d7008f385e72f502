"""A society with a store: the journal that turns changes into records, and the archive that pages conversations."""
