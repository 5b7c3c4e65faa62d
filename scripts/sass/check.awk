# Reads claims, then cuobjdump's SASS. A claim is one line:
#   KERNEL_REGEX ; FIRST_ARCH-LAST_ARCH ; TERM...
# It holds if one loop of the kernel meets all its terms. A term is OPCODE_REGEX=N, or the same
# with >= or <=. Three names are not opcodes: LOOP counts inner loops, SHARED counts shared-memory
# instructions, and LDS_BYTES the bytes that a lane loads. Four terms stand alone:
#   untimed    claims nothing
#   unrolled   the terms are about the whole kernel
#   local      local memory is the point; anywhere else it is a spill
#   required   the kernel must be there, for each architecture of the range that has any code
# A kernel with no claim fails, and so does a run that checks nothing.

function hex(text,    value, i) {
    for (i = 1; i <= length(text); i++)
        value = 16 * value + index("0123456789abcdef", substr(text, i, 1)) - 1
    return value + 0
}

function load_bytes(opcode) {
    if (opcode !~ /^LDS(\.|$)/) return 0
    if (opcode ~ /\.128/) return 16
    if (opcode ~ /\.64/) return 8
    if (opcode ~ /\.U16/) return 2
    return opcode ~ /\.U8/ ? 1 : 4
}

function tally(what, first, last,    i, total, pattern) {
    pattern = what == "SHARED" ? "^(LDS|STS|ATOMS)" : "^(" what ")$"
    for (i = first; i <= last; i++)
        if (what == "LOOP") total += i < last && (i in target) && place[target[i]] >= first
        else if (what == "LDS_BYTES") total += load_bytes(opcodes[i])
        else total += opcodes[i] ~ pattern
    return total + 0
}

function meets(terms, first, last,    words, count, i, parts, found) {
    count = split(terms, words, " ")
    for (i = 1; i <= count; i++) {
        if (split(words[i], parts, /[<>]?=/) != 2) continue
        found = tally(parts[1], first, last)
        if (found < parts[2] + 0 && words[i] !~ /<=/) return 0
        if (found > parts[2] + 0 && words[i] !~ />=/) return 0
    }
    return 1
}

function holds(terms,    i) {
    if (terms ~ /untimed/) return 1
    if (terms ~ /unrolled/) return meets(terms, 1, length_of_kernel)
    for (i in target)
        if (meets(terms, place[target[i]], i + 0)) return 1
    return 0
}

function complain(problem) {
    printf "sm_%d %s: %s\n", kernel_arch, kernel, problem
    bad = 1
}

function finish_kernel(    i, claimed, may_spill) {
    if (kernel == "") return
    bad = 0
    for (i = 1; i <= claims; i++) {
        if (kernel !~ names[i] || kernel_arch < first_arch[i] || kernel_arch > last_arch[i]) continue
        claimed = matched[i, kernel_arch] = 1
        may_spill = may_spill || claim_terms[i] ~ /local|untimed/
        if (!holds(claim_terms[i])) complain("no loop has" claim_terms[i])
    }
    if (!claimed) complain("no claim covers it")
    if (!may_spill && tally("(LDL|STL).*", 1, length_of_kernel)) complain("it spills")
    failed += bad
    passed += !bad
    kernel = ""
}

function find_missing(    i, built) {
    for (i = 1; i <= claims; i++)
        for (built in architectures) {
            if (claim_terms[i] !~ /required/ || (i, built) in matched) continue
            if (built + 0 < first_arch[i] || built + 0 > last_arch[i]) continue
            printf "sm_%d %s: no such kernel was built\n", built, names[i]
            failed++
        }
}

NR == FNR {
    if (split($0, fields, " ;") != 3) next
    names[++claims] = "^(" fields[1] ")$"
    split(fields[2], range, "-")
    first_arch[claims] = range[1] + 0
    last_arch[claims] = range[2] + 0 ? range[2] + 0 : 9999
    claim_terms[claims] = fields[3]
    next
}

# Code for sm_90a counts as code for sm_90.
/code for sm_/ { sub(/.*sm_/, ""); architectures[arch = $0 + 0] }

/Function : / {
    finish_kernel()
    sub(/.*Function : (void )?/, "")
    sub(/\(.*/, "")
    kernel = $0
    kernel_arch = arch
    length_of_kernel = 0
    split("", target)
    split("", place)
}

/^[ \t]*\/\*[0-9a-f]+\*\// {
    address = hex(substr($1, 3, length($1) - 4))
    # Volta pads with instructions whose predicate is never true.
    sub(/@!PT +[^;]*;/, "NOP ;")
    sub(/^[^\/]*\/\*[0-9a-f]+\*\/[ \t{]*(@!?U?P[0-9T]+ +)?/, "")
    sub(/[ \t]*(;|}|\/\*).*/, "")
    opcode = $1
    # Before sm_80 the same loads are spelled LDS.U, LDS.U.32, LDS.U.64 and so on.
    sub(/^LDS\.U\.32$|^LDS\.U$/, "LDS", opcode)
    sub(/^LDS\.U\./, "LDS.", opcode)
    opcodes[++length_of_kernel] = opcode
    # Maxwell and Pascal may branch to the control word before an instruction.
    if (!((address - 8) in place)) place[address - 8] = length_of_kernel
    place[address] = length_of_kernel
    if (opcode ~ /^BRA/ && $NF ~ /^0x/ && hex(substr($NF, 3)) < address)
        target[length_of_kernel] = hex(substr($NF, 3))
}

END {
    finish_kernel()
    find_missing()
    printf "SASS: %d kernels hold their claims, %d do not\n", passed, failed
    exit failed || !passed
}
