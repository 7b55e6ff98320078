export default {
  timeout: 90_000,
  fullyParallel: true,
  use: { baseURL: process.env.BASE_URL, launchOptions: { executablePath: process.env.TABWRIGHT_BROWSER } },
};
