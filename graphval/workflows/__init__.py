"""What joins the database to the mathematics."""
