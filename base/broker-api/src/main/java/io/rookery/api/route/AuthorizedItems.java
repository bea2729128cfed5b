package io.rookery.api.route;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The items of a request, parted into those that its sender may have served and the rest. */
public record AuthorizedItems<T>(List<T> allowed, List<T> denied) {
    public static <T> AuthorizedItems<T> of(List<T> items, Predicate<T> isAllowed) {
        for (int first = 0; first < items.size(); first++) {
            if (!isAllowed.test(items.get(first))) {
                var split = new AuthorizedItems<T>(new ArrayList<>(items.subList(0, first)), new ArrayList<>());
                split.denied.add(items.get(first));
                for (T item : items.subList(first + 1, items.size())) {
                    (isAllowed.test(item) ? split.allowed : split.denied).add(item);
                }
                return split;
            }
        }
        return new AuthorizedItems<>(items, List.of());
    }

    /**
     * Has the allowed items served, and the refusals of the others merged into the answer.
     *
     * @param nothing stands for the answer if no item is allowed
     */
    public <R> CompletionStage<R> serve(
            Function<List<T>, CompletionStage<R>> handler, R nothing, UnaryOperator<R> merge) {
        if (denied.isEmpty()) {
            return handler.apply(allowed);
        }
        return allowed.isEmpty()
                ? completedFuture(merge.apply(nothing))
                : handler.apply(allowed).thenApply(merge);
    }

    /** The answers, followed by a refusal for each denied item. */
    public <A> List<A> withRefusals(List<A> answers, Function<T, A> refusal) {
        return Stream.concat(answers.stream(), denied.stream().map(refusal)).toList();
    }

    public static <T, A> List<A> each(List<T> items, Function<T, A> answer) {
        return items.stream().map(answer).toList();
    }
}
