"""Maximum-likelihood fitting of a latent graph."""
