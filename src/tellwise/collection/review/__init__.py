"""What a person does to a collection's texts."""
