package reconcile

import (
	"github.com/enidrift/enidrift/internal/results"
)

// The options of an audit.
//
//nolint:revive // Each is documented where it is defined.
type (
	Options = results.Options
	Ignore  = results.Ignore
	Root    = results.Root
)

// A Report and its parts. Their JSON form is the JSON report.
//
//nolint:revive // Each is documented where it is defined.
type (
	Report       = results.Report
	Summary      = results.Summary
	PlanSummary  = results.PlanSummary
	Incident     = results.Incident
	Finding      = results.Finding
	Severity     = results.Severity
	Location     = results.Location
	Change       = results.Change
	Step         = results.Step
	StepKind     = results.StepKind
	Path         = results.Path
	PathKind     = results.PathKind
	Stage        = results.Stage
	StageKind    = results.StageKind
	Status       = results.Status
	Hop          = results.Hop
	Interface    = results.Interface
	Gap          = results.Gap
	GapReason    = results.GapReason
	Notice       = results.Notice
	Unverified   = results.Unverified
	SkippedCheck = results.SkippedCheck
)

// The severities, from least to most urgent.
const (
	Info     = results.Info
	Warning  = results.Warning
	Critical = results.Critical
)

// The statuses of paths and stages.
const (
	StatusOK       = results.StatusOK
	StatusDegraded = results.StatusDegraded
	StatusBroken   = results.StatusBroken
	StatusUnknown  = results.StatusUnknown
)

// The kinds of path and of stage.
const (
	PathTargetGroup         = results.PathTargetGroup
	PathEndpoint            = results.PathEndpoint
	PathRoute               = results.PathRoute
	StageDNSName            = results.StageDNSName
	StageLoadBalancer       = results.StageLoadBalancer
	StageListener           = results.StageListener
	StageTargetGroup        = results.StageTargetGroup
	StageTarget             = results.StageTarget
	StageAddress            = results.StageAddress
	StageENI                = results.StageENI
	StageEndpoint           = results.StageEndpoint
	StageOwner              = results.StageOwner
	StageEndpointService    = results.StageEndpointService
	StageProviderBalancer   = results.StageProviderBalancer
	StageSubnet             = results.StageSubnet
	StageRouteTable         = results.StageRouteTable
	StageRoute              = results.StageRoute
	StageNextHop            = results.StageNextHop
	StageTransitAttachment  = results.StageTransitAttachment
	StageTransitAssociation = results.StageTransitAssociation
	StageTransitRoute       = results.StageTransitRoute
)

// The kinds of step.
const (
	StepInspect = results.StepInspect
	StepAWS     = results.StepAWS
	StepPlan    = results.StepPlan
	StepApply   = results.StepApply
	StepEdit    = results.StepEdit
)
