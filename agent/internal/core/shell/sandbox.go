package shell

// Sandbox is the means by which commands are confined.
type Sandbox string

// The sandboxes, the strongest first.
const (
	Bubblewrap Sandbox = "bubblewrap"
	Landlock   Sandbox = "landlock"
	None       Sandbox = "none"
)

// Describe says what the sandbox keeps a command from.
func (s Sandbox) Describe() string {
	switch s {
	case Bubblewrap:
		return "bubblewrap (commands write only to the workspace, temporary folders and caches, and secret files are hidden)"
	case Landlock:
		return "landlock (commands write only to the workspace, temporary folders and caches)"
	}
	return "none (commands can do whatever you can)"
}
