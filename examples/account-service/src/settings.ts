export function setting(name: string): string {
  const value = process.env[name];
  if (value) return value;
  console.error(`set ${name}; the README says to what`);
  process.exit(2);
}
