"""Starting, confining and ending process trees."""
