package main

type extractCommands struct{}
