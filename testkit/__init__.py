"""What tests and benchmarks both need: sample files, a mock LMS, and server processes."""
