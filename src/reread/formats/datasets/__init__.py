"""Published data sets, as their authors and the Hugging Face hub ship them."""
