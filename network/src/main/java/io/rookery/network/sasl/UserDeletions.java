package io.rookery.network.sasl;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The open connections of one mechanism's users, each of which hears when its user is gone. To SCRAM, the id of a
 * delegation token is a user too. Any thread may call it.
 */
public final class UserDeletions {
    private final Map<Runnable, String> usersByListener = new LinkedHashMap<>();
    private Set<String> existing = Set.of();

    /** See {@link Admission.Revocation}. */
    public Runnable watch(String user, Runnable listener) {
        // A login is checked against the users of when it began, so this one may be gone by now.
        if (!add(user, listener)) {
            listener.run();
        }
        return () -> remove(listener);
    }

    /** Any user that is not among these has been deleted. */
    public void retain(Set<String> users) {
        removeOthers(users).forEach(Runnable::run);
    }

    private synchronized boolean add(String user, Runnable listener) {
        if (!existing.contains(user)) {
            return false;
        }
        usersByListener.put(listener, user);
        return true;
    }

    private synchronized void remove(Runnable listener) {
        usersByListener.remove(listener);
    }

    private synchronized List<Runnable> removeOthers(Set<String> users) {
        existing = Set.copyOf(users);
        List<Runnable> ended = new ArrayList<>(usersByListener.keySet());
        ended.removeIf(listener -> existing.contains(usersByListener.get(listener)));
        ended.forEach(usersByListener::remove);
        return ended;
    }
}
