package main

type functionCommands struct{}
