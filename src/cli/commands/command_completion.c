#include "cli/completion.h"

static const il_option shell = {"shell", IL_OPTION_TEXT, "The shell", "bash|zsh|fish", 0, true};
static const il_option after = {"after", IL_OPTION_TEXT,
                                "List what may follow these words; the scripts use this", "WORDS"};

static const struct {
    const char *shell, *script;
} scripts[] = {
    {"bash",
     "_interlace() {\n"
     "    local word\n"
     "    COMPREPLY=()\n"
     "    while IFS=$'\\t' read -r word _; do\n"
     "        [[ $word == \"$2\"* ]] && printf -v word %q \"$word\" && COMPREPLY+=(\"$word\")\n"
     "    done < <(interlace completion bash --after=\"${COMP_WORDS[*]:1:COMP_CWORD-1}\" "
     "2>/dev/null)\n"
     "    return 0\n"
     "}\n"
     "complete -o default -F _interlace interlace\n"},
    {"zsh", "#compdef interlace\n"
            "_interlace() {\n"
            "    local -a offers\n"
            "    local word help\n"
            "    while IFS=$'\\t' read -r word help; do\n"
            "        offers+=(\"${word//:/\\\\:}${help:+:$help}\")\n"
            "    done < <(interlace completion zsh --after=\"${words[2,CURRENT-1]}\" 2>/dev/null)\n"
            "    _describe interlace offers || _files\n"
            "}\n"
            "if [[ $funcstack[1] == _interlace ]]; then _interlace; else compdef _interlace "
            "interlace; fi\n"},
    {"fish", "function __interlace_offers\n"
             "    set -l words (commandline -opc)\n"
             "    interlace completion fish --after=\"$words[2..]\" 2>/dev/null\n"
             "end\n"
             "complete -c interlace -f -a '(__interlace_offers)'\n"
             "complete -c interlace -s p -l path -r -F\n"},
};

static il_status run(il_cli *cli, il_error *err) {
    const char *name = il_get_string(cli->flags, "shell"),
               *typed = il_get_string(cli->flags, "after");
    for (size_t i = 0; i < IL_COUNT(scripts); i++) {
        if (!il_equal(name, scripts[i].shell)) continue;
        cli->result = typed ? il_completions(cli, il_split(cli->arena, typed, " "))
                            : il_string(cli->arena, scripts[i].script);
        return IL_OK;
    }
    il_error_set(err, IL_EUSAGE, (il_location){0}, "there is no completion for \"%s\"", name);
    return il_hint(err, "choose from: bash, zsh, fish");
}

static void render(il_cli *cli, const il_value *result) {
    if (il_text(result)) il_print_data(cli->out, il_text(result));
    for (size_t i = 0; i < il_size(result); i++) {
        const char *help = il_get_string(il_at(result, i), "help");
        il_print(cli->out, IL_PLAIN, "%s%s%s\n",
                 il_one_line(cli->arena, il_get_string(il_at(result, i), "word")), help ? "\t" : "",
                 help ? help : "");
    }
}

const il_command il_command_completion = {
    .name = "completion",
    .topic = IL_TOPIC_MANAGE,
    .summary = "Print a script that completes commands in a shell",
    .description = "It completes commands, flags, and the names of published environments and "
                   "models. For bash or zsh, put source <(interlace completion SHELL) in the "
                   "shell's start-up file.",
    .examples = "interlace completion bash\n"
                "interlace completion fish > ~/.config/fish/completions/interlace.fish",
    .options = (const il_option *const[]){&shell, &after, NULL},
    .argument = "shell",
    .without_project = true,
    .run = run,
    .render = render,
};
