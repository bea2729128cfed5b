package io.rookery.coordinator.progress;

import io.rookery.api.progress.OpenedProgress;
import io.rookery.api.progress.ProgressKey;
import io.rookery.api.progress.ProgressLease;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AccessProgressRequest.Call;
import io.rookery.protocol.message.AccessProgressResponse.Answer;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A lease on its holder's broker, from the open on. It has one call under way at a time, which is what keeps its writes
 * in order through retries. The writes that arrive meanwhile are merged into the next. Its mailbox owns its state.
 */
final class HeldLease implements ProgressLease {
    private static final int MAX_MERGED_BYTES = 256 * 1024;

    private record Write(ProgressEdit edit, CompletableFuture<Void> replicated) {}

    private final ProgressKey key;
    private final int leaderEpoch;
    private final long id;
    private final ProgressSender sender;
    private final Executor mailbox;
    private final Consumer<HeldLease> onEnd;
    private final CompletableFuture<ApiError> lost = new CompletableFuture<>();
    // Those that are under way come first.
    private final Queue<Write> unconfirmed = new ArrayDeque<>(2);
    private boolean isOpen;
    private @Nullable CompletableFuture<OpenedProgress> opening;
    private @Nullable CompletableFuture<Answer> underWay;
    private @Nullable ApiException ending;
    private long sequence;

    HeldLease(
            ProgressKey key,
            int leaderEpoch,
            long id,
            ProgressSender sender,
            Executor mailbox,
            Consumer<HeldLease> onEnd) {
        this.key = key;
        this.leaderEpoch = leaderEpoch;
        this.id = id;
        this.sender = sender;
        this.mailbox = mailbox;
        this.onEnd = onEnd;
    }

    int leaderEpoch() {
        return leaderEpoch;
    }

    /** Call it once. */
    CompletableFuture<OpenedProgress> open(int brokerId) {
        var opened = new CompletableFuture<OpenedProgress>();
        opened.whenComplete((progress, failure) -> {
            if (failure != null) {
                close();
            }
        });
        mailbox.execute(() -> {
            if (ending != null) {
                opened.completeExceptionally(ending);
            } else {
                opening = opened;
                sendOpen(
                        opened,
                        ProgressOperation.OPEN
                                .on(key)
                                .leaderEpoch(leaderEpoch)
                                .brokerId(brokerId)
                                .id(id));
            }
        });
        return opened;
    }

    @Override
    public CompletionStage<Void> write(Map<Long, Bytes> puts, Collection<Long> deletes) {
        var write = new Write(ProgressEdit.of(puts, deletes), new CompletableFuture<>());
        mailbox.execute(() -> {
            if (ending != null) {
                write.replicated().completeExceptionally(ending);
            } else {
                unconfirmed.add(write);
                planWrites();
            }
        });
        return write.replicated();
    }

    @Override
    public CompletionStage<ApiError> lost() {
        return lost;
    }

    @Override
    public void close() {
        mailbox.execute(() -> end(new ApiException(ErrorCode.FENCED_STATE_EPOCH, "The lease is closed."), false));
    }

    /** For a later open on this broker, which would fence it anyway. */
    void supersede() {
        mailbox.execute(
                () -> end(new ApiException(ErrorCode.FENCED_STATE_EPOCH, "The progress was opened again."), true));
    }

    private void sendOpen(CompletableFuture<OpenedProgress> opened, Call.Builder call) {
        send(call.build(), answer -> {
            if (answer.errorCode() == ProgressMessages.CONFLICT) {
                sendOpen(opened, call.expectedId(answer.currentId()));
            } else {
                // Not kept, or the entries would stay in memory for as long as the lease.
                opening = null;
                isOpen = true;
                opened.complete(new OpenedProgress(this, ProgressMessages.entriesOf(answer)));
                planWrites();
            }
        });
    }

    /** Behind the writes that are in the mailbox, such as those that callbacks have just made, so that they share a call. */
    private void planWrites() {
        if (underWay == null) {
            mailbox.execute(this::sendWrites);
        }
    }

    private void sendWrites() {
        if (!isOpen || underWay != null || unconfirmed.isEmpty()) {
            return;
        }
        var merged = new ProgressEdit();
        int writes = 0;
        long bytes = 0;
        for (Write write : unconfirmed) {
            bytes += write.edit().sizeInBytes();
            if (writes > 0 && bytes > MAX_MERGED_BYTES) {
                break;
            }
            merged.add(write.edit());
            writes++;
        }
        int sent = writes;
        try {
            send(merged.addTo(ProgressOperation.WRITE.on(key).id(id).sequence(++sequence)), answer -> succeed(sent));
        } catch (ApiException tooLarge) {
            end(tooLarge, true);
        }
    }

    private void succeed(int writes) {
        for (int left = writes; left > 0; left--) {
            unconfirmed.remove().replicated().complete(null);
        }
        planWrites();
    }

    private void send(Call call, Consumer<Answer> then) {
        underWay = sender.send(call);
        underWay.whenComplete((answer, failure) -> mailbox.execute(() -> {
            underWay = null;
            if (failure instanceof ApiException refused) {
                end(refused, true);
            } else if (ending == null) {
                then.accept(answer);
            }
        }));
    }

    private void end(ApiException reason, boolean isLoss) {
        if (ending != null) {
            return;
        }
        ending = reason;
        onEnd.accept(this);
        if (underWay != null) {
            underWay.completeExceptionally(reason);
        }
        if (opening != null) {
            opening.completeExceptionally(reason);
        }
        if (isLoss) {
            lost.complete(reason.error());
        }
        while (!unconfirmed.isEmpty()) {
            unconfirmed.remove().replicated().completeExceptionally(reason);
        }
    }
}
