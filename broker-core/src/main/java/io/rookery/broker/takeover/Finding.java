package io.rookery.broker.takeover;

import io.rookery.runtime.StartupException;
import java.util.Optional;

/** One thing that a check has found. Unless it works, its text ends with the cure. */
public record Finding(Verdict verdict, String subject, String text) {
    /** The gravest first. */
    public enum Verdict {
        BLOCKS,
        IGNORED,
        /** A default that is not Kafka's. */
        DIFFERS,
        WORKS
    }

    static Finding blocks(String subject, String text) {
        return new Finding(Verdict.BLOCKS, subject, text);
    }

    static Finding ignored(String subject, String text) {
        return new Finding(Verdict.IGNORED, subject, text);
    }

    static Finding differs(String subject, String text) {
        return new Finding(Verdict.DIFFERS, subject, text);
    }

    static Finding works(String subject, String text) {
        return new Finding(Verdict.WORKS, subject, text);
    }

    /** Runs one of the checks that a start makes. */
    static Optional<Finding> refusalOf(String subject, Runnable check) {
        try {
            check.run();
            return Optional.empty();
        } catch (StartupException refusal) {
            return Optional.of(blocks(subject, refusal));
        }
    }

    static Finding blocks(String subject, RuntimeException refusal) {
        return blocks(subject, String.valueOf(refusal.getMessage()));
    }
}
