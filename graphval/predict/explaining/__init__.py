"""Why a node got its prediction, measured by hiding things from the model."""
