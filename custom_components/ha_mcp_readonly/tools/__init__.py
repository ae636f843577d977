"""What can be asked: each tool's name, description and schema above a short handler."""
