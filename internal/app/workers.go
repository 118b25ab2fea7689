package app

import (
	"errand/internal/base/worker"
	"errand/internal/functions/jq"
	"errand/internal/research/pdf"
)

// Workers are the kinds of job that run in child processes. A program that serves the app gives them to worker.Main.
var Workers = []worker.Kind{jq.Worker, pdf.Worker}
