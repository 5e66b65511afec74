package cli

import (
	"fmt"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation"
)

// jobFlags are the parameters of a job that were given as flags, as they would stand in a query.
type jobFlags map[string]string

const layoutParam = "layout"

func flagName(param string) string { return strings.ReplaceAll(param, "_", "-") }

func (j jobFlags) addLayout(cmd *cobra.Command) {
	j.add(cmd, "", separation.Param{
		Name: layoutParam, Type: "string", Help: "Which way round a table is; by default, its shape decides",
		Choices: []string{format.SamplesByChannels, format.ChannelsBySamples},
	})
}

// addAll makes a flag of every parameter in the catalogue.
func (j jobFlags) addAll(cmd *cobra.Command) {
	j.addLayout(cmd)
	common := map[string]bool{}
	for _, param := range separation.CommonParams() {
		j.add(cmd, "", param)
		common[param.Name] = true
	}
	for _, algorithm := range separation.Algorithms() {
		for _, param := range algorithm.Params {
			if !common[param.Name] {
				j.add(cmd, algorithm.Name+": ", param)
			}
		}
	}
}

// add makes a flag or, if another method has made it, adds a line to its help.
func (j jobFlags) add(cmd *cobra.Command, owner string, param separation.Param) {
	help := owner + param.Help + "."
	if len(param.Choices) > 0 {
		help += " One of " + strings.Join(param.Choices, ", ") + "."
	}
	if param.Default != nil {
		help += fmt.Sprintf(" (default %v)", param.Default)
	}
	if flag := cmd.Flags().Lookup(flagName(param.Name)); flag != nil {
		flag.Usage += "\n" + help
		return
	}
	flag := cmd.Flags().VarPF(paramValue{j, param}, flagName(param.Name), "", help)
	if param.Type == "boolean" {
		flag.NoOptDefVal = "true"
	}
	complete(cmd, flag.Name, param.Choices...)
}

// complete tells the shell which values a flag can take.
func complete(cmd *cobra.Command, flag string, choices ...string) {
	// This fails only for a flag that does not exist or is completed already.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// over gives the parameters of a job on this file: those in a JSON document, and the flags over them.
func (j jobFlags) over(file *format.File) separation.Params {
	params := separation.Params{}
	maps.Copy(params, file.Params)
	for name, value := range j {
		if name != layoutParam {
			params[name] = value
		}
	}
	return params
}

// A paramValue is one flag. The library checks its value, as it does for the API.
type paramValue struct {
	given jobFlags
	param separation.Param
}

func (v paramValue) String() string { return v.given[v.param.Name] }
func (v paramValue) Type() string   { return strings.Replace(v.param.Type, "boolean", "bool", 1) }

func (v paramValue) Set(value string) error {
	if earlier, ok := v.given[v.param.Name]; ok && v.param.Type == "list" {
		value = earlier + "," + value
	}
	v.given[v.param.Name] = value
	return nil
}
