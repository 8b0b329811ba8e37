"""The published baselines: Fürstenau 2011's projection and labeler, and Feizabadi 2018's linker."""
