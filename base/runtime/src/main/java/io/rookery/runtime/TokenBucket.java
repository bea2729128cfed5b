package io.rookery.runtime;

/** An allowance that refills steadily, and may be overdrawn. It starts full. Any thread may call it. */
public final class TokenBucket {
    private final long burstMillis;
    private double used;
    private long drainedAtMillis;

    /** @param burstMillis for how long the allowance accrues while it is not used */
    public TokenBucket(long burstMillis) {
        this.burstMillis = burstMillis;
    }

    /** A negative amount gives back. */
    public synchronized void take(double amount, double perSecond, long nowMillis) {
        used = Math.max(0, usedAt(perSecond, nowMillis) + amount);
        drainedAtMillis = nowMillis;
    }

    /** Takes the amount unless that would overdraw the allowance. */
    public synchronized boolean tryTake(double amount, double perSecond, long nowMillis) {
        boolean fits = usedAt(perSecond, nowMillis) + amount <= perSecond * burstMillis / 1000;
        if (fits) {
            take(amount, perSecond, nowMillis);
        }
        return fits;
    }

    /** How long until it is no longer overdrawn. */
    public synchronized long debtMillis(double perSecond, long nowMillis) {
        return (long) Math.max(0, Math.ceil(usedAt(perSecond, nowMillis) / perSecond * 1000 - burstMillis));
    }

    public synchronized boolean isFull(double perSecond, long nowMillis) {
        return usedAt(perSecond, nowMillis) == 0;
    }

    private double usedAt(double perSecond, long nowMillis) {
        return Math.max(0, used - perSecond * (nowMillis - drainedAtMillis) / 1000);
    }
}
