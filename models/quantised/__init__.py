"""The shipped backbones in 8 bits on ONNX Runtime, which spares a CPU the import of torch."""
