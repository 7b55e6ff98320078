// Signs in with a password and a one-time code, neither of which the model sees, and keeps the login in a file.
// A later call finds itself signed in, or signs in again if the site has ended the session.
import { createAgent, type Model, type Run } from 'tabwright';

export interface Account {
  /** A page that needs a login. */
  url: string;
  user: string;
  password: string;
  /** Called at the moment of typing, so that the code is fresh. */
  nextCode: () => string | Promise<string>;
  /** Holds live cookies: keep it out of version control. */
  loginFile: string;
}

export async function signIn(model: Model | string, account: Account): Promise<Run> {
  const { url, user, password, nextCode, loginFile } = account;
  const origins = [new URL(url).origin];
  await using agent = createAgent({
    model,
    browser: { storageState: loginFile },
    policy: { allowedOrigins: origins },
    secrets: { password: { value: password, origins }, code: { value: nextCode, origins } },
  });
  // Without "await", the agent would close before the run ends.
  return await agent.run('Unless already signed in, sign in as {{user}} with {{password}} and the code {{code}}', {
    url,
    variables: { user },
  });
}
