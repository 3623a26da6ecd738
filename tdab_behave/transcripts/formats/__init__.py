"""One module for each format of transcript. A `Reader` defined in a module here is found with no other change."""
