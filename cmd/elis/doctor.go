package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/elis-mcp/elis/internal/hosts/setup"
)

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor [HOST]",
		Short: "Check this project's hosts: server, credentials, files and hook",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			machine, err := setup.ThisMachine()
			if err != nil {
				return err
			}
			return machine.Doctor(cmd.Context(), cmp.Or(args...), cmd.OutOrStdout())
		},
	}
}
