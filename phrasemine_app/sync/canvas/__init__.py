"""The connector for Canvas's REST API: its answers go in, and a Common Cartridge comes out."""
