package io.rookery.registry;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.runtime.Stages;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Follows a folder of notices, and passes on what the new ones name. */
public final class NoticeWatch<T> {
    /** Hears what to read again. It runs on the registry's thread. */
    public interface Listener<T> {
        void changed(List<T> subjects);

        /** Notices may have been missed, as after an expired session. */
        void anyMayHaveChanged();
    }

    private final Registry registry;
    private final String folder;
    private final Function<Znode, T> reader;
    private final Listener<T> listener;
    private final AtomicBoolean sessionLost = new AtomicBoolean();
    private volatile @Nullable Set<String> seen;

    /** The reader throws {@link MalformedZnodeException} for a notice that it cannot understand. */
    public NoticeWatch(Registry registry, String folder, Function<Znode, T> reader, Listener<T> listener) {
        this.registry = registry;
        this.folder = folder;
        this.reader = reader;
        this.listener = listener;
    }

    public CompletionStage<Subscription> start() {
        Subscription sessions = registry.onSessionExpired(() -> sessionLost.set(true));
        return new StandingWatch(registry, this::look).start().thenApply(watch -> () -> {
            sessions.cancel();
            watch.cancel();
        });
    }

    private CompletionStage<Void> look(Runnable watch) {
        return registry.children(folder, watch).thenCompose(names -> {
            Set<String> earlier = seen;
            seen = new HashSet<>(names);
            if (sessionLost.getAndSet(false)) {
                listener.anyMayHaveChanged();
            } else if (earlier != null) {
                return Stages.all(names.stream()
                                .filter(name -> !earlier.contains(name))
                                .map(name -> registry.read(folder + "/" + name))
                                .toList())
                        .thenAccept(this::deliver);
            }
            return completedFuture(null);
        });
    }

    private void deliver(List<Optional<Znode>> notices) {
        List<Optional<T>> subjects =
                notices.stream().map(notice -> notice.flatMap(this::subject)).toList();
        if (subjects.contains(Optional.<T>empty())) {
            listener.anyMayHaveChanged();
        } else if (!subjects.isEmpty()) {
            listener.changed(
                    subjects.stream().flatMap(Optional::stream).distinct().toList());
        }
    }

    private Optional<T> subject(Znode notice) {
        try {
            return Optional.of(reader.apply(notice));
        } catch (MalformedZnodeException unreadable) {
            return Optional.empty();
        }
    }
}
