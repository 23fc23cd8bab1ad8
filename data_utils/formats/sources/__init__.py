"""Where text comes from: folders, files, the records of tables, and the blocks of web pages."""
