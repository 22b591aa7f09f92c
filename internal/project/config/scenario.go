package config

import "time"

// A Scenario is one run of an agent, whose model's side is kept in a cassette.
type Scenario struct {
	Name string `key:"name"`

	Command    []string          `yaml:"command" form:"command" doc:"Runs the agent once. ${model_url} is the address of its model."`
	Input      []string          `yaml:"input" doc:"The lines that a user would type, one for each prompt."`
	Env        map[string]string `yaml:"env" form:"env" doc:"Environment variables to set for the agent."`
	Dir        string            `yaml:"dir" doc:"The working directory; may be ${scratch}. Default: the folder of this file."`
	Fixtures   string            `yaml:"fixtures" doc:"A folder whose content is copied into ${scratch} at each start."`
	Writable   []string          `yaml:"writable" doc:"Files and folders outside ${scratch} that the agent may really change."`
	AllowHosts []string          `yaml:"allow_hosts" doc:"Hosts, or globs, that the agent's tools may reach besides loopback."`
	Timeout    time.Duration     `yaml:"timeout" doc:"How long the run may take. Default: 5m."`

	source *source
}

// Target returns the scenario's agent as a target, to be resolved.
func (s *Scenario) Target() *Target {
	return &Target{
		Name: s.Name, Agent: append([]string{}, s.Command...), Env: s.Env, Dir: s.Dir, Fixtures: s.Fixtures, Writable: s.Writable, AllowHosts: s.AllowHosts,
		source: s.source, ofScenario: true,
	}
}
