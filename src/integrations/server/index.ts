export { type Server, type ServerOptions, startServer } from './listen.ts';
export type { ServiceOptions } from './options.ts';
export { createService, type Service } from './service.ts';
