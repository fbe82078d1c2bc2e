# Examples
