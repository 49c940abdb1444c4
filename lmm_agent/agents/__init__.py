"""The agent, its decorator and its loop."""
