package io.rookery.runtime;

/** A bug: code was about to change state from outside the executor that owns it. */
public final class ThreadOwnershipException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    ThreadOwnershipException(String owner) {
        super("State that belongs to %s was about to be changed from outside it, on thread %s"
                .formatted(owner, Thread.currentThread().getName()));
    }
}
