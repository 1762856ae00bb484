//go:build !linux

package shell

import "os/exec"

func detect(string) Sandbox { return None }

func (*Shell) confine(cmd *exec.Cmd) error { return cmd.Start() }
