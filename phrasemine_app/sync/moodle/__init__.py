"""The connector for Moodle's web services: their answers go in, and a backup comes out."""
