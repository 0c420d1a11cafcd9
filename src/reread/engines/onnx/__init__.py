"""Flan-T5 in int8 on ONNX Runtime: its conversion, its cache and its engine. No torch is needed."""
