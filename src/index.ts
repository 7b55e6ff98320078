export { ActionSpace } from './actions/action-space.ts';
export { type ActionContext, type ActionDefinition, defineAction } from './actions/define.ts';
export type { OutputOf, OutputSchema } from './actions/standard-schema.ts';
export type { Action } from './actions/typed-action.ts';
export { Agent, RunError } from './agent/agent.ts';
export { type AgentOptions, createAgent } from './agent/create-agent.ts';
export type {
  AgentParts,
  Extracted,
  ExtractOptions,
  Hooks,
  ObserveActionsOptions,
  ResumeOptions,
  RunOptions,
  WaitForOptions,
} from './agent/options.ts';
export { type PruneOptions, type PruneResult, pruneStore } from './agent/prune.ts';
export type { Answer } from './agent/resume.ts';
export { type RunRecordingOptions, runRecording } from './agent/run-recording.ts';
export type { Verify } from './agent/verification.ts';
export type { BrowserOptions } from './browser/browser-options.ts';
export { Session } from './browser/session.ts';
export { type Checkpoint, Checkpoints } from './checkpoint/checkpoints.ts';
export { deleteRun } from './checkpoint/progress.ts';
export type { CheckpointOptions } from './checkpoint/step-checkpoints.ts';
export type {
  ActionResult,
  AnyAction,
  Download,
  FileExcerpt,
  LogEntry,
  Pending,
  Point,
  Risk,
  ScriptReport,
  SentRequest,
  Target,
  Variables,
} from './core/action.ts';
export { ConfigError, type ErrorKind, TabwrightError } from './core/errors.ts';
export { type AgentEvent, createEvents, type Events } from './core/events.ts';
export type {
  ImagePart,
  JsonSchema,
  Message,
  Model,
  ModelReply,
  ModelRequest,
  NativeReply,
  TextPart,
  Tool,
  ToolCall,
  ToolCallResult,
} from './core/model.ts';
export type { Observation, ObserveOptions, Observer, PageElement, PageLine, Screenshot } from './core/observation.ts';
export type { DecideContext, Planner } from './core/planner.ts';
export type { Gathered, Limits, Run, Verification } from './core/run.ts';
export type { Basis, Decision, Step, Turn, TurnReply } from './core/step.ts';
export type { Store } from './core/store.ts';
export type { Spending, Usage } from './core/usage.ts';
export { Executor, type Middleware, type Preview } from './executor/executor.ts';
export type { ExecuteOptions, ExecutorOptions } from './executor/options.ts';
export { type ExportOptions, toPlaywrightTest } from './export/playwright-test.ts';
export { compactPrompt } from './inference/compact-prompt.ts';
export { Inference, type InferenceOptions } from './inference/inference.ts';
export { defaultPrompt, type Prompt, type PromptContext } from './inference/prompt.ts';
export type { Models } from './inference/routing.ts';
export type { Sighting } from './inference/vision.ts';
export { Perception, type PerceptionOptions } from './perception/perception.ts';
export { RecoveryPlanner, type RecoveryPlannerOptions } from './planners/recovery/recovery-planner.ts';
export { ScriptPlanner, type ScriptPlannerOptions } from './planners/scripts/script-planner.ts';
export type { ScriptTemplate } from './planners/scripts/template.ts';
export { type SuccessRates, successRates } from './planners/success-rates.ts';
export type { Recording } from './replay/recording.ts';
export type { RecordingLimits } from './replay/recording-store.ts';
export { type RecordingSummary, Recordings } from './replay/recordings.ts';
export { runReport } from './report/run-report.ts';
export type { Confirm, ConfirmAnswer, ConfirmRequest, ProposedAction } from './safety/confirm.ts';
export type { Policy } from './safety/policy.ts';
export type { Secret, Secrets } from './safety/secrets.ts';
export { type TerminalOptions, type TerminalPrompts, terminalPrompts } from './safety/terminal.ts';
export type { ScriptLimits } from './sandbox/limits.ts';
export { fileStore } from './store/file-store.ts';
export { memoryStore } from './store/memory-store.ts';
export { listRuns, loadRun, type RunSummary } from './store/runs.ts';
