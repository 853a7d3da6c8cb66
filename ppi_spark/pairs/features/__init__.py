"""Describes each pair twice: by sparse `views` for the linear model, and by `measures` for the trees."""
