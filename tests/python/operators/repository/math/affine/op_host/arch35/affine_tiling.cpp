#error "another chip's source is not to be compiled"
