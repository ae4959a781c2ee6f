# Marks the top of a repository in the style of the vendor's. Its build files are only ever read.
