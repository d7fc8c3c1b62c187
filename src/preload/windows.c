#include "preload/windows.h"

#include "base/log.h"
#include "modes/modes.h"
#include "monitor/control.h"
#include "monitor/dynolog.h"
#include "monitor/keeper.h"

void windows_begin(const struct settings *settings)
{
	const struct options *options = &settings->options;
	bool can_time = !session.runtime_inherited;
	struct window_request first = {
		.delay_ns = options->delay_ns,
		.duration_ns = options->duration_ns,
		.first_step = NO_STEP,
		.timed = can_time && options->mode == MODE_TIME,
	};
	struct option_error refusal;

	if (can_time)
		session.mode = time_standby();
	keeper_prepare(&(struct keeper_setup){
		.standby = can_time ? session.mode : NULL,
		.time = can_time ? &time_mode : NULL,
		.folder = settings->folder,
		.run_id = settings->run_id,
	});
	if ((first.delay_ns || first.duration_ns) && !keeper_start(&first, NULL, &refusal))
		log_message("not recording: %s", refusal.text);
	control_listen(settings->run_id);
	if (options->dynolog)
		dynolog_connect(options->dynolog);
}

void windows_end(void)
{
	keeper_exit();
	if (session.options.dynolog)
		dynolog_exit();
}
