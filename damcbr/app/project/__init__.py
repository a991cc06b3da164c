"""Open a dam, change its settings, and keep it safe."""
