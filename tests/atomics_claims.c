// Prints SASS claims from the very function that fills the `instruction` column of `atomics`.
#include "kernels/atomics.h"

#include <stdio.h>

static void claim(AtomicSpace space, AtomicType type, AtomicOp op, int first_arch, int last_arch) {
    const char *prefix = space == SPACE_SHARED ? "ATOMS" : "(ATOMG?|REDG?)";
    printf("atomics(_chain)?<%d, %d, %d(, .)?> ; %d-%d ; ", space, type, op, first_arch, last_arch);
    if (type == TYPE_HALF && last_arch < 70)
        printf("untimed\n");
    else if (atomic_is_native(space, type, op, first_arch))
        printf("%s\\..*=%d %sLOOP=0\n", prefix, ATOMIC_UNROLL,
               op == ATOMIC_CAS ? "" : ".*CAS.*=0 ");
    else
        printf("ATOM.*CAS.*>=%d LOOP>=%d\n", ATOMIC_UNROLL, ATOMIC_UNROLL);
    // A global add whose result is unused need not come back.
    if (space == SPACE_GLOBAL && op <= ATOMIC_ADD && atomic_is_native(space, type, op, first_arch))
        printf("atomics<%d, %d, %d, %d> ; %d-%d ; REDG?\\..*=%d\n", space, type, op, RESULT_UNUSED,
               first_arch, last_arch, ATOMIC_UNROLL);
}

int main(void) {
    for (int arch = 50; arch < 200; arch += 10)
        for (int space = SPACE_SHARED; space <= SPACE_GLOBAL; space++)
            for (int type = TYPE_U32; type <= TYPE_HALF; type++)
                for (int op = ATOMIC_INC; op <= ATOMIC_CAS; op++)
                    claim((AtomicSpace)space, (AtomicType)type, (AtomicOp)op, arch, arch + 9);
    return fflush(stdout) != 0;
}
