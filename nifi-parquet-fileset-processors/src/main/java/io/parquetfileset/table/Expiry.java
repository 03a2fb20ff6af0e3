package io.parquetfileset.table;

import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reminders of what is to be deleted when, in a folder for each hour so that a sweep lists only those that are due.
 */
final class Expiry {
    private static final long HOUR = Duration.ofHours(1).toMillis();
    private static final Pattern REMINDER = Pattern.compile("(\\d{1,18})-(?:commit-(\\d{1,18})|load-([0-9a-f]+))");

    private Expiry() {}

    /** For the files that a commit has replaced. */
    static void ofCommit(Storage root, long number, long until) throws IOException {
        remind(root, until, "commit-" + number);
    }

    static void ofLoad(Storage directory, String name, long until) throws IOException {
        remind(directory, until, "load-" + name);
    }

    private static void remind(Storage storage, long until, String what) throws IOException {
        storage.writeText(Bookkeeping.EXPIRING + "/" + until / HOUR + "/" + until + "-" + what, "");
    }

    /** Deletes what is due. */
    static void sweep(Storage storage, long now) throws IOException {
        for (String hour : storage.names(Bookkeeping.EXPIRING)) {
            if (!hour.matches("\\d{1,12}") || Long.parseLong(hour) > now / HOUR) {
                continue;
            }
            String folder = Bookkeeping.EXPIRING + "/" + hour;
            for (String name : storage.names(folder)) {
                Matcher reminder = REMINDER.matcher(name);
                if (reminder.matches() && Long.parseLong(reminder.group(1)) <= now && expire(storage, reminder, now)) {
                    storage.delete(folder + "/" + name);
                }
            }
            if (Long.parseLong(hour) < now / HOUR) {
                Bookkeeping.prune(storage, folder);
            }
        }
    }

    /** False if it must wait. */
    private static boolean expire(Storage storage, Matcher reminder, long now) throws IOException {
        if (reminder.group(3) != null) {
            new LoadLog(storage, reminder.group(3)).expire(now);
            return true;
        }
        // Readers still need the old files of a commit that is open.
        if (storage.names(Bookkeeping.OPEN).stream().anyMatch(mark -> mark.startsWith(reminder.group(2) + "-"))) {
            return false;
        }
        new History(storage).purge(Long.parseLong(reminder.group(2)), 1);
        return true;
    }
}
