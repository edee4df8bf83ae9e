"""What a user would pick instead of imgfilter. Each peer runs in a process of its own."""
