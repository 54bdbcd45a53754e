// What the page keeps over a reload. A browser may deny it storage, and then nothing is kept.
export function recall(name: string): string | undefined {
  try {
    return localStorage.getItem(`thirdshift-${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(name: string, text: string): void {
  try {
    localStorage.setItem(`thirdshift-${name}`, text);
  } catch {}
}
