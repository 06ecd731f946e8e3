"""From chest X-ray collections to trained report generators and the tables that compare them."""
