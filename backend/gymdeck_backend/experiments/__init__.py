"""Many runs at once: experiments, their verdicts, sweeps, and the ways out."""
