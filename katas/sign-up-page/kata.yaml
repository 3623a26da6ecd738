# No tests and no source: the work is a document.
reading: ["index.html"]
