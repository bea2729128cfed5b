package io.rookery.broker.takeover;

import io.rookery.runtime.StartupException;
import java.util.Optional;

/** One thing that a check has found. Unless it works, its text ends with the cure. */
public record TakeoverFinding(Verdict verdict, String subject, String text) {
    /** The gravest first. */
    public enum Verdict {
        BLOCKS,
        IGNORED,
        /** A default that is not Kafka's. */
        DIFFERS,
        WORKS
    }

    static TakeoverFinding blocks(String subject, String text) {
        return new TakeoverFinding(Verdict.BLOCKS, subject, text);
    }

    static TakeoverFinding ignored(String subject, String text) {
        return new TakeoverFinding(Verdict.IGNORED, subject, text);
    }

    static TakeoverFinding differs(String subject, String text) {
        return new TakeoverFinding(Verdict.DIFFERS, subject, text);
    }

    static TakeoverFinding works(String subject, String text) {
        return new TakeoverFinding(Verdict.WORKS, subject, text);
    }

    /** Runs one of the checks that a start makes. */
    static Optional<TakeoverFinding> refusalOf(String subject, Runnable check) {
        try {
            check.run();
            return Optional.empty();
        } catch (StartupException refusal) {
            return Optional.of(blocks(subject, refusal));
        }
    }

    static TakeoverFinding blocks(String subject, RuntimeException refusal) {
        return blocks(subject, String.valueOf(refusal.getMessage()));
    }
}
